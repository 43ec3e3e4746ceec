const pageEvent = (what: string, en: string, de: string) => ({
  name: `page.${what}`,
  group: 'pages',
  description: { en, de },
});

const identifier = { type: ['string', 'number', 'null'] };

export const DEFAULT_CATALOG = {
  brand: 'LinkHarbor',
  plans: [
    { id: 'free', name: 'Creator Free', webhook_limit: 0 },
    { id: 'pro', name: 'Creator Pro', webhook_limit: 5 },
    { id: 'agency', name: 'Creator Agency', webhook_limit: 25 },
    { id: 'enterprise', name: 'Enterprise', webhook_limit: 100, adjustable: true },
  ],
  groups: { pages: { en: 'Pages', de: 'Pages' }, forms: { en: 'Forms', de: 'Formulare' } },
  events: [
    pageEvent('created', 'A page was created.', 'Eine Page wurde angelegt.'),
    pageEvent('updated', 'A page was changed.', 'Eine Page wurde geändert.'),
    pageEvent('published', 'A page went live.', 'Eine Page wurde veröffentlicht.'),
    pageEvent('unpublished', 'A page was taken offline.', 'Eine Page wurde offline genommen.'),
    pageEvent('deleted', 'A page was deleted.', 'Eine Page wurde gelöscht.'),
    {
      name: 'form.submitted',
      group: 'forms',
      description: { en: 'A visitor submitted a form.', de: 'Ein Besucher hat ein Formular abgeschickt.' },
      // Closed, so that a visitor's IP address or browser cannot come along.
      schema: {
        type: 'object',
        properties: {
          form_id: identifier,
          page_id: identifier,
          submission_id: identifier,
          submitted_at: identifier,
          values: { type: ['object', 'array'] },
        },
        required: ['values'],
        additionalProperties: false,
      },
    },
  ],
};
