import type { HttpTransport } from '@patchbridge-agent/agent';

const transport: HttpTransport = {
  async request(url, init) {
    const headers = new Headers(init.headers);
    headers.set('X-CSRF-TOKEN', readCsrfToken());
    return fetch(url, {
      ...init,
      headers,
      credentials: 'same-origin',
    });
  },
};

const controller = createAgentController({ endpoint: '/ai', transport });
