import { createAgentController } from '@patchbridge-agent/agent';

const controller = createAgentController({ endpoint: '/ai' });
const unsubscribe = controller.subscribe(state => renderAgent(state));

await controller.initialize();
await controller.sendMessage('查询当前告警设备');

unsubscribe();
controller.dispose();
