import { X } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { problemText } from '../api/problems';
import { Button, IconButton } from './button';
import { Notice } from './states';

interface Props {
  title: string;
  wide?: boolean;
  /** While a request is under way whose answer can be shown only once. */
  locked?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** A click beside it does not close it, since it may hold a half-filled form or a secret. */
export function Modal({ title, wide, locked, onClose, children }: Props) {
  const { t } = useTranslation();
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  const close = () => {
    if (!locked) onClose();
  };
  return (
    <Dialog.Root open onOpenChange={close}>
      <Dialog.Portal>
        {/* Radix's own overlay injects a style sheet, which the content security policy forbids. */}
        <div className="overlay">
          <Dialog.Content
            className={wide ? 'modal wide' : 'modal'}
            aria-describedby={undefined}
            onInteractOutside={(event) => event.preventDefault()}
            onCloseAutoFocus={() => (opener?.isConnected ? opener : document.querySelector('main'))?.focus()}
          >
            <Dialog.Title>{title}</Dialog.Title>
            {children}
            <IconButton icon={X} label={t('common.close')} data-corner onClick={close} />
          </Dialog.Content>
        </div>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

interface FooterProps {
  action: string;
  danger?: boolean;
  disabled?: boolean;
  busy: boolean;
  error: unknown;
  onCancel: () => void;
}

/** Ends a modal's form: its refusal if there is one, Cancel, and the button that submits. */
export function FormFooter({ action, danger, disabled, busy, error, onCancel }: FooterProps) {
  const { t } = useTranslation();
  return (
    <div className="modal-footer">
      {Boolean(error) && <Notice tone="bad">{problemText(error)}</Notice>}
      <Button disabled={busy} onClick={onCancel}>
        {t('common.cancel')}
      </Button>
      <Button type="submit" className={danger ? 'danger' : 'primary'} disabled={disabled} busy={busy}>
        {action}
      </Button>
    </div>
  );
}
