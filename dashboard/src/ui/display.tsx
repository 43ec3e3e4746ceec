import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { formatTime, formatUtc } from '../i18n/format';
import type { Tone } from './states';

export const Badge = ({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }) => (
  <span className="badge" data-tone={tone}>
    {children}
  </span>
);

/** Local time, with UTC on hover. */
export function Time({ at }: { at: string }) {
  useTranslation();
  return (
    <time dateTime={at} title={formatUtc(at)}>
      {formatTime(at)}
    </time>
  );
}

/** Names with their values. A row without a value is left out. */
export const Facts = ({ rows, mono }: { rows: [name: string, value: ReactNode][]; mono?: boolean }) => (
  <dl className={mono ? 'facts mono' : 'facts'}>
    {rows
      .filter(([, value]) => value !== null && value !== undefined && value !== false)
      .map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
  </dl>
);

export const Chips = ({ names }: { names: string[] }) => (
  <ul className="chips">
    {names.map((name) => (
      <li key={name}>{name}</li>
    ))}
  </ul>
);

export function PageHeading({ title, text, children }: { title: string; text: string; children?: ReactNode }) {
  return (
    <div className="page-heading">
      <title>{title}</title>
      <div>
        <h1>{title}</h1>
        <p className="muted">{text}</p>
      </div>
      <div className="row">{children}</div>
    </div>
  );
}
