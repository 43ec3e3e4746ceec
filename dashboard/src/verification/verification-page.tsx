import { useQuery } from '@tanstack/react-query';
import { useTranslation } from 'react-i18next';
import { useCatalog } from '../api/catalog';
import { readDelivery } from '../deliveries/read-delivery';
import { useWebhookPath } from '../shell/session';
import { Loaded } from '../ui/states';
import { useAddress } from '../ui/use-address';
import { useWebhook } from '../webhooks/webhook-queries';
import { Kit } from './kit';
import { SignatureCheck } from './signature-check';

export function VerificationPage() {
  const { t } = useTranslation();
  const delivery = useAddress().get('delivery');
  return (
    <div className="pair cards">
      <Kit />
      <section className="card padded stack">
        <div>
          <h2>{t('verification.check')}</h2>
          <p className="muted">{t('verification.checkText')}</p>
        </div>
        {delivery ? <CheckOf id={delivery} /> : <SignatureCheck />}
      </section>
    </div>
  );
}

/** The check, filled in from a delivery of the log. */
function CheckOf({ id }: { id: string }) {
  const path = useWebhookPath(useWebhook().id);
  const delivery = useQuery({ queryKey: ['delivery', path.id, id], queryFn: () => readDelivery(path, id) });
  return (
    <Loaded query={useCatalog()}>
      {({ brand }) => (
        <Loaded query={delivery} missing={<SignatureCheck />}>
          {({ request: { headers, body } }) => {
            const header = (name: string) => headers[`x-${brand.toLowerCase()}-${name}`] ?? '';
            const [timestamp, signature] = [header('timestamp'), header('signature')];
            return <SignatureCheck initial={{ delivery_id: id, timestamp, signature, body: body ?? '' }} />;
          }}
        </Loaded>
      )}
    </Loaded>
  );
}
