const DECIDERS = [
  '^src/workspaces/(?!workspaces\\.ts)',
  '^src/publications/(?!publications\\.ts|payload-vault\\.ts)',
  '^src/access/(token|sign-in)\\.ts',
];

const rule = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });

module.exports = {
  forbidden: [
    rule('no-cycles', 'Imports run one way.', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    rule(
      'adapters-in-the-root-only',
      'Only the composition root names an adapter.',
      { pathNot: '^src/(app|stores|outbound)/' },
      { path: '^src/(stores/|outbound/guarded-outbound)' },
    ),
    rule(
      'adapters-know-ports-only',
      'Adapters hold no domain logic.',
      { path: '^src/stores/' },
      { path: '^(src|projections)/', pathNot: '^src/(stores/|basics/|log/event-log|views/view-store)' },
    ),
    rule(
      'pure-core',
      'Deciders and projections reach no framework, store or network.',
      { path: [...DECIDERS, '^projections/'] },
      { reachable: true, path: '^node_modules/(@nestjs|express|undici|mongodb|better-sqlite3|@eventstore)/' },
    ),
    rule(
      'nothing-imports-the-entry-points',
      'The command line is the top of the graph, and the composition root comes next.',
      { pathNot: '^src/(cli|app)/' },
      { path: '^src/(cli|app)/' },
    ),
    rule(
      'nothing-imports-a-controller',
      'Handlers know nothing of HTTP.',
      { pathNot: '(feature|shortcut)\\.ts$' },
      { path: '\\.controller\\.ts$' },
    ),
    rule(
      'no-development-dependencies',
      'An installed package has none.',
      {},
      { dependencyTypes: ['npm-dev', 'npm-no-pkg'], dependencyTypesNot: ['type-only'] },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    preserveSymlinks: true,
    tsConfig: { fileName: 'tsconfig.json' },
    tsPreCompilationDeps: 'specify',
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'require', 'node', 'default'] },
  },
};
