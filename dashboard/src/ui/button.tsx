import { Check, Copy, LoaderCircle, type LucideIcon } from 'lucide-react';
import { type ComponentProps, useEffect, useState } from 'react';
import { useTranslation } from 'react-i18next';

interface Props extends ComponentProps<'button'> {
  busy?: boolean;
}

/** A busy button ignores clicks but is not disabled, which would take the keyboard's focus from it. */
export function Button({ busy = false, className = '', onClick, children, ...rest }: Props) {
  return (
    <button
      type="button"
      className={`button ${className}`}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy && <LoaderCircle className="spin" />}
      {children}
    </button>
  );
}

export function IconButton({ icon: Icon, label, ...rest }: Props & { icon: LucideIcon; label: string }) {
  return (
    <Button className="ghost icon" aria-label={label} title={label} {...rest}>
      {!rest.busy && <Icon />}
    </Button>
  );
}

async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyByCommand(text);
  }
}

/** The older way, which works over plain http and without a permission. */
function copyByCommand(text: string): boolean {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', fill);
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  const copied = document.execCommand('copy');
  document.removeEventListener('copy', fill);
  return copied;
}

/** `what` names the text for those who cannot see what the button stands beside. */
export function CopyButton({ text, what, labelled }: { text: string; what: string; labelled?: boolean }) {
  const { t } = useTranslation();
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setCopied(false), 2000);
    return () => clearTimeout(timer);
  }, [copied]);
  const label = t('common.copyWhat', { what });
  return (
    <Button
      className={labelled ? '' : 'ghost icon compact'}
      aria-label={label}
      title={label}
      onClick={() => void copy(text).then(setCopied)}
    >
      {copied ? <Check className="good" /> : <Copy />}
      {labelled && t(copied ? 'common.copied' : 'common.copy')}
      <span className="unseen" role="status">
        {copied && t('common.copied')}
      </span>
    </Button>
  );
}
