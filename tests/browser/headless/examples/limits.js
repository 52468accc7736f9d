const controller = createAgentController({
  endpoint: '/ai',
  runtime: {
    limits: {maxModelCalls: 8, maxDurationMs: 120_000},
  },
});
