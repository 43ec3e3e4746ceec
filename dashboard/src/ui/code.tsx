import { memo } from 'react';
import { CopyButton } from './button';
import { jsonTokens } from './json-text';

/** Above this, an element for each token would make the page slow. */
const LONGEST_COLOURED = 30_000;

function colour(text: string) {
  const tokens = jsonTokens(text);
  return tokens.map((token, at) => {
    const kind = token.startsWith('"') ? (tokens[at + 1] === ':' ? 'key' : 'string') : /^[\w-]/.test(token) && 'value';
    return kind ? (
      <span key={at} className={`json-${kind}`}>
        {token}
      </span>
    ) : (
      token
    );
  });
}

interface Props {
  label: string;
  text: string;
  /** What the button copies, if not the text as shown. */
  copies?: string;
  json?: boolean;
}

export const Code = memo(function Code({ label, text, copies = text, json }: Props) {
  return (
    <div className="code">
      <pre tabIndex={0} role="group" aria-label={label}>
        {json && text.length <= LONGEST_COLOURED ? colour(text) : text}
      </pre>
      <CopyButton text={copies} what={label} />
    </div>
  );
});
