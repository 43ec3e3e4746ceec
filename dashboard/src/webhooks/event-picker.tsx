import { useTranslation } from 'react-i18next';
import { useCatalog } from '../api/catalog';
import type { Schemas } from '../api/client';
import { language } from '../i18n/language';
import { Button } from '../ui/button';
import { Choice, Note } from '../ui/fields';
import { Loaded } from '../ui/states';
import type { DraftProps } from './draft';

/** An event that is subscribed to but has left the catalog gets a group too, so that it can be deselected. */
function groupsOf({ events, groups }: Schemas['Catalog'], subscribed: string[], retiredLabel: string) {
  const retired = subscribed.filter((name) => !events.some((event) => event.name === name));
  return [
    ...[...new Set(events.map(({ group }) => group))].map((id) => ({
      label: groups[id]?.[language()] ?? id,
      members: events
        .filter(({ group }) => group === id)
        .map(({ name, description }) => ({ name, hint: description[language()] })),
    })),
    { label: retiredLabel, members: retired.map((name) => ({ name, hint: undefined })) },
  ].filter(({ members }) => members.length > 0);
}

export function EventPicker({ draft, errors, change, subscribed }: DraftProps & { subscribed: string[] }) {
  const { t } = useTranslation();
  function select(names: string[], selected: boolean) {
    const others = draft.events.filter((name) => !names.includes(name));
    change({ events: selected ? [...others, ...names] : others });
  }
  return (
    <fieldset className="field">
      <legend>{t('form.events')}</legend>
      <Loaded query={useCatalog()}>
        {(catalog) =>
          groupsOf(catalog, subscribed, t('form.retired')).map(({ label, members }) => {
            const names = members.map(({ name }) => name);
            return (
              <div key={label} className="event-group" role="group" aria-label={label}>
                <div className="event-group-heading">
                  <strong>{label}</strong>
                  <Button className="link" onClick={() => select(names, true)}>
                    {t('form.selectAll')}
                  </Button>
                  <Button className="link" onClick={() => select(names, false)}>
                    {t('form.deselectAll')}
                  </Button>
                </div>
                <div className="event-group-members">
                  {members.map(({ name, hint }) => (
                    <Choice
                      key={name}
                      label={<code>{name}</code>}
                      hint={hint}
                      checked={draft.events.includes(name)}
                      onChange={(checked) => select([name], checked)}
                    />
                  ))}
                </div>
              </div>
            );
          })
        }
      </Loaded>
      <Note error={errors.events} />
    </fieldset>
  );
}
