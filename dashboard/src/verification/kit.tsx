import { useQuery } from '@tanstack/react-query';
import { Tabs } from 'radix-ui';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { answerOf, api, H, type Schemas } from '../api/client';
import { useWebhookPath } from '../shell/session';
import { Button } from '../ui/button';
import { Code } from '../ui/code';
import { Chips, Facts } from '../ui/display';
import { Loaded } from '../ui/states';
import { useWebhook } from '../webhooks/webhook-queries';

const LANGUAGES = [
  ['node', 'Node.js'],
  ['php', 'PHP'],
  ['python', 'Python'],
  ['shell', 'Shell'],
] as const;

function Snippets({ snippets }: Pick<Schemas['VerificationKit'], 'snippets'>) {
  const { t } = useTranslation();
  return (
    <Tabs.Root className="stack tight snippets" defaultValue="node">
      <Tabs.List className="segments" aria-label={t('verification.snippets')}>
        {LANGUAGES.map(([id, name]) => (
          <Tabs.Trigger key={id} value={id}>
            {name}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {LANGUAGES.map(([id, name]) => (
        <Tabs.Content key={id} value={id} tabIndex={-1}>
          <Code label={name} text={snippets[id] ?? ''} />
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}

export function Kit() {
  const { t } = useTranslation();
  const path = useWebhookPath(useWebhook().id);
  const [wanted, setWanted] = useState(false);
  const kit = useQuery({
    queryKey: ['kit', path.id],
    queryFn: () => answerOf(api.GET(`${H}/verification-kit`, { params: { path } })),
    enabled: wanted,
  });
  return (
    <section className="card padded stack">
      <div>
        <h2>{t('verification.kit')}</h2>
        <p className="muted">{t('verification.kitText')}</p>
      </div>
      {wanted ? (
        <Loaded query={kit}>
          {({ algorithm, headers, message_format, signature_format, tolerance_seconds, snippets }) => (
            <>
              <Facts
                rows={[
                  [t('verification.algorithm'), <code>{algorithm}</code>],
                  [t('verification.message'), <code>{message_format}</code>],
                  [t('verification.signature'), <code>{signature_format}</code>],
                  [t('verification.tolerance'), t('verification.seconds', { seconds: tolerance_seconds })],
                  [t('verification.headers'), <Chips names={Object.values(headers)} />],
                ]}
              />
              <Snippets snippets={snippets} />
            </>
          )}
        </Loaded>
      ) : (
        <div>
          <Button onClick={() => setWanted(true)}>{t('verification.load')}</Button>
        </div>
      )}
    </section>
  );
}
