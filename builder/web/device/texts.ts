// What the visitor reads about a model on their device, in each language.

import type { Language } from "../common/language";

const en = {
  deviceOffer: "Get answers from a model on this device?",
  deviceTerms:
    "It is a download of {size} from {host}, which stays in this browser until you delete it. " +
    "The model is small and can be slow or wrong.",
  deviceAbsent: "Answers need a model from {host} on this device.",
  deviceDownload: "Download {size}",
  deviceResume: "Download the last {size}",
  deviceDecline: "Not now",
  deviceDownloading: "Downloading {name}",
  deviceProgress: "{kept} of {size}",
  devicePause: "Pause",
  deviceReady: "{name} runs on this device.",
  deviceDelete: "Delete {size}",
  "device-browser": "This browser cannot run the model. A newer one can.",
  "device-memory": "This device has too little memory to run the model.",
  "device-space": "There is not enough room on this device for the model, which takes {size}.",
  "device-storage": "This browser does not let the page keep the model.",
  "device-network": "The model could not be downloaded.",
  "device-changed": "The download is not the model that this site expects, so it is not used.",
  "device-start": "The model could not start. This device may have too little memory for it.",
};

const zh: typeof en = {
  deviceOffer: "用本设备上的模型来回答吗？",
  deviceTerms:
    "需要从 {host} 下载 {size}，它会保存在此浏览器中，直到你删除。模型较小，可能很慢或出错。",
  deviceAbsent: "生成回答需要从 {host} 下载模型到本设备。",
  deviceDownload: "下载 {size}",
  deviceResume: "下载剩余的 {size}",
  deviceDecline: "暂不下载",
  deviceDownloading: "正在下载 {name}",
  deviceProgress: "{kept} / {size}",
  devicePause: "暂停",
  deviceReady: "{name} 在本设备上运行。",
  deviceDelete: "删除 {size}",
  "device-browser": "此浏览器无法运行该模型，请使用较新的浏览器。",
  "device-memory": "本设备内存不足，无法运行该模型。",
  "device-space": "本设备空间不足，该模型需要 {size}。",
  "device-storage": "此浏览器不允许页面保存该模型。",
  "device-network": "模型下载失败。",
  "device-changed": "下载的文件不是本网站指定的模型，因此不会使用。",
  "device-start": "模型无法启动，本设备的内存可能不足。",
};

export const TEXTS: Record<Language, typeof en> = { en, zh };
