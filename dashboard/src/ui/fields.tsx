import { type ComponentProps, type ReactNode, useId } from 'react';

interface Control {
  id: string;
  'aria-describedby': string | undefined;
  'aria-invalid': boolean;
}

interface FieldProps {
  label: string;
  hint?: string;
  error?: string;
  children: (control: Control) => ReactNode;
}

/** A label, a control, and below it the error or else the hint. */
export function Field({ label, hint, error, children }: FieldProps) {
  const id = useId();
  const noteId = (error ?? hint) ? `${id}-note` : undefined;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': noteId, 'aria-invalid': error !== undefined })}
      <Note id={noteId} hint={hint} error={error} />
    </div>
  );
}

export function Note({ id, hint, error }: { id?: string; hint?: string; error?: string }) {
  if (!error && !hint) return null;
  return (
    <p id={id} key={error} className={error ? 'note bad' : 'note'} role={error ? 'alert' : undefined}>
      {error ?? hint}
    </p>
  );
}

type Bound<Element extends 'input' | 'select'> = Omit<FieldProps, 'children'> &
  Omit<ComponentProps<Element>, 'onChange'> & { onChange: (value: string) => void };

export function TextField({ label, hint, error, onChange, ...rest }: Bound<'input'>) {
  return (
    <Field label={label} hint={hint} error={error}>
      {(control) => (
        <input
          autoComplete="off"
          spellCheck={false}
          {...control}
          {...rest}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Field>
  );
}

export function SelectField({ label, hint, error, onChange, ...rest }: Bound<'select'>) {
  return (
    <Field label={label} hint={hint} error={error}>
      {(control) => <select {...control} {...rest} onChange={(event) => onChange(event.target.value)} />}
    </Field>
  );
}

export const Options = ({ labels }: { labels: Record<string, string> }) =>
  Object.entries(labels).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));

interface ChoiceProps extends Omit<ComponentProps<'input'>, 'onChange'> {
  label: ReactNode;
  hint?: string;
  onChange: (checked: boolean) => void;
}

/** A checkbox, or with `type` a radio button. */
export function Choice({ label, hint, onChange, ...rest }: ChoiceProps) {
  const id = useId();
  return (
    <label className="choice">
      <input
        type="checkbox"
        aria-labelledby={id}
        aria-describedby={hint && `${id}-hint`}
        {...rest}
        onChange={(event) => onChange(event.target.checked)}
      />
      <span>
        <span id={id}>{label}</span>
        <Note id={`${id}-hint`} hint={hint} />
      </span>
    </label>
  );
}

/** For `onSubmit`: stays on the page. */
export const submitting = (action: () => void) => (event: { preventDefault(): void }) => {
  event.preventDefault();
  action();
};
