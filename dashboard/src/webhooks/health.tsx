import { useTranslation } from 'react-i18next';
import { formatHour, formatMs, formatNumber, formatShare } from '../i18n/format';
import { useStats } from './webhook-queries';

const [STEP, BAR, HEIGHT] = [12, 9, 36];

/** Keeps one failure visible beside thousands of successes. */
const LOWEST = 2;

export function Health({ webhookId }: { webhookId: string }) {
  const { t } = useTranslation();
  const { succeeded = 0, failed = 0, median_ms = null, hours = [] } = useStats(webhookId) ?? {};
  const total = succeeded + failed;
  const busiest = Math.max(...hours.map((hour) => hour.succeeded + hour.failed));
  const heightOf = (count: number) => (count === 0 ? 0 : Math.max(LOWEST, (count / busiest) * (HEIGHT - LOWEST)));
  const figures = [
    [t('health.day'), hours.length === 0 ? '–' : formatNumber(total)],
    [t('health.rate'), total === 0 ? '–' : formatShare(succeeded, total)],
    [t('health.time'), median_ms === null ? '–' : formatMs(median_ms)],
  ];
  return (
    <div className="health">
      <dl>
        {figures.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <svg
        viewBox={`0 0 ${24 * STEP - (STEP - BAR)} ${HEIGHT}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`${t('health.day')}: ${t('health.counts', { succeeded, failed })}`}
      >
        {hours.map((hour, at) => {
          const [good, bad] = [heightOf(hour.succeeded), heightOf(hour.failed)];
          const column = { x: at * STEP, width: BAR };
          return (
            <g key={hour.start}>
              <title>{`${formatHour(hour.start)}: ${t('health.counts', hour)}`}</title>
              <rect {...column} className="slot" height={HEIGHT} />
              <rect {...column} className="succeeded" y={HEIGHT - good} height={good} />
              <rect {...column} className="failed" y={HEIGHT - good - bad} height={bad} />
            </g>
          );
        })}
      </svg>
    </div>
  );
}
