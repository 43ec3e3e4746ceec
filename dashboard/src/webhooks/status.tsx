import { useTranslation } from 'react-i18next';
import { usePlanName } from '../api/catalog';
import type { Schemas } from '../api/client';
import { Badge, Time } from '../ui/display';
import type { Webhook } from './webhook-queries';

export function StatusBadge({ status }: Pick<Webhook, 'status'>) {
  const { t } = useTranslation();
  return <Badge tone={status === 'active' ? 'good' : 'plain'}>{t(`status.${status}`)}</Badge>;
}

export function useActorName() {
  const { t } = useTranslation();
  return (actor: Schemas['Actor']) =>
    actor.type === 'user' ? actor.id : t(`actor.${actor.type}`, { id: 'id' in actor ? actor.id : '' });
}

/** Why a webhook is off, or on again. */
export function StatusReason({ webhook }: { webhook: Pick<Webhook, 'status' | 'status_reason'> }) {
  const { t } = useTranslation();
  const [planName, actorName] = [usePlanName(), useActorName()];
  const { code, plan, actor, at } = webhook.status_reason;
  if (code === 'created' && webhook.status === 'active') return null;
  const key = code === 'user' ? (`user_${webhook.status}` as const) : code;
  return (
    <p className="note">
      {t(`reason.${key}`, { plan: planName(plan), who: actorName(actor) })} · <Time at={at} />
    </p>
  );
}
