import { useInfiniteQuery } from '@tanstack/react-query';
import { KeyRound } from 'lucide-react';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { answerOf, api, type Schemas, W } from '../api/client';
import { useWorkspacePath } from '../shell/session';
import { Button } from '../ui/button';
import { PageHeading, Time } from '../ui/display';
import { More, pagesOf } from '../ui/more';
import { Empty, Loaded } from '../ui/states';
import { CreateKey, RevokeKey } from './key-dialogs';

export function ApiKeysPage() {
  const { t } = useTranslation();
  const path = useWorkspacePath();
  const [creating, setCreating] = useState(false);
  const [revoking, setRevoking] = useState<Schemas['Token']>();
  const keys = useInfiniteQuery({
    queryKey: ['api-keys'],
    ...pagesOf((cursor) => answerOf(api.GET(`${W}/api-keys`, { params: { path, query: { cursor } } }))),
  });
  const toRow = (key: Schemas['Token']) => (
    <tr key={key.id}>
      <td>
        <strong>{key.name}</strong>
      </td>
      <td className="extra muted">{key.user_id}</td>
      <td className="when">
        <Time at={key.created_at} />
      </td>
      <td className="actions">
        <Button className="compact" onClick={() => setRevoking(key)}>
          {t('keys.revoke')}
        </Button>
      </td>
    </tr>
  );
  return (
    <>
      <PageHeading title={t('keys.title')} text={t('keys.intro')}>
        <Button className="primary" onClick={() => setCreating(true)}>
          {t('keys.new')}
        </Button>
      </PageHeading>
      <div className="card">
        <Loaded query={keys}>
          {(rows) =>
            rows.length === 0 ? (
              <Empty icon={KeyRound} title={t('keys.empty')} text={t('keys.emptyHint')} />
            ) : (
              <table>
                <thead>
                  <tr>
                    <th>{t('keys.name')}</th>
                    <th className="extra">{t('keys.createdBy')}</th>
                    <th className="when">{t('keys.created')}</th>
                    <th className="actions">
                      <span>{t('common.actions')}</span>
                    </th>
                  </tr>
                </thead>
                <tbody>{rows.map(toRow)}</tbody>
              </table>
            )
          }
        </Loaded>
        <More query={keys} />
      </div>
      {creating && <CreateKey onClose={() => setCreating(false)} />}
      {revoking && <RevokeKey apiKey={revoking} onClose={() => setRevoking(undefined)} />}
    </>
  );
}
