import { useId } from 'react';
import { useTranslation } from 'react-i18next';
import { Button, CopyButton } from './button';

interface Props {
  label: string;
  what: string;
  advice: string;
  secret: string;
  onClose: () => void;
}

/** The last step of a modal that has made a secret. */
export function SecretOnce({ label, what, advice, secret, onClose }: Props) {
  const { t } = useTranslation();
  const id = useId();
  return (
    <>
      <div className="modal-body">
        <div className="field">
          <label htmlFor={id}>{label}</label>
          <div className="secret">
            <input id={id} className="mono" readOnly autoFocus value={secret} onFocus={(e) => e.target.select()} />
            <CopyButton labelled text={secret} what={what} />
          </div>
        </div>
        <p className="muted">{advice}</p>
      </div>
      <div className="modal-footer">
        <Button className="primary" onClick={onClose}>
          {t('common.done')}
        </Button>
      </div>
    </>
  );
}
