import { X } from 'lucide-react';
import { useSyncExternalStore } from 'react';
import { useTranslation } from 'react-i18next';
import { problemText } from '../api/problems';
import { Button, IconButton } from './button';
import { type Tone, TONE_ICONS } from './states';

interface Message {
  tone: Tone;
  text: string;
  detail?: string;
  /** The message goes when this succeeds, and until then stays. */
  undo?: () => Promise<unknown>;
}

const GOOD_NEWS_MS = 6000;

let shown: (Message & { key: number })[] = [];
let keys = 0;
const changes = new EventTarget();

function replace(next: typeof shown): void {
  shown = next;
  changes.dispatchEvent(new Event('change'));
}

function subscribe(listener: () => void) {
  changes.addEventListener('change', listener);
  return () => changes.removeEventListener('change', listener);
}

const dismiss = (key: number) => replace(shown.filter((message) => message.key !== key));

/** Takes the place of the last message, unless that one can still undo something. */
export function showMessage(message: Message): void {
  const key = keys++;
  replace([...shown.filter(({ undo }) => undo), { ...message, key }]);
  if (message.tone === 'good' && !message.undo) setTimeout(() => dismiss(key), GOOD_NEWS_MS);
}

export const showProblem = (error: unknown) => showMessage({ tone: 'bad', text: problemText(error) });

export function Messages() {
  const { t } = useTranslation();
  const messages = useSyncExternalStore(subscribe, () => shown);
  return (
    <section className="messages" aria-live="polite" aria-label={t('shell.messages')}>
      {messages.map(({ key, tone, text, detail, undo }) => {
        const Icon = TONE_ICONS[tone];
        return (
          <div key={key} className="message" data-tone={tone}>
            <Icon />
            <div>
              <p>{text}</p>
              {detail && <p className="note clamp">{detail}</p>}
            </div>
            {undo && (
              // What was deleted had the focus, so the keyboard goes on from here.
              <Button autoFocus onClick={() => void undo().then(() => dismiss(key), showProblem)}>
                {t('common.undo')}
              </Button>
            )}
            <IconButton icon={X} label={t('common.close')} onClick={() => dismiss(key)} />
          </div>
        );
      })}
    </section>
  );
}
