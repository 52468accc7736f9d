// What the visitor reads about a model on their device.

export const ENGLISH = {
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
