/** Each payload begins with this, then its load's number and its own, so that the receiver need not parse it. */
export const MARK = '"submission_id":"';
export const LOAD_DIGITS = 5;
export const EVENT_DIGITS = 9;

const ANSWERS = [
  'Kim Example',
  'kim@example.com',
  42,
  'Please call me back about the "Team" offer.\nMornings suit me best.',
  true,
  ['newsletter', 'events'],
  { street: 'Hauptstraße 12', city: 'Köln' },
  19.9,
];

/** Gives the maker of one load's payloads: a form's answers, in exactly `bytes` bytes of JSON. */
export function payloads(load: number, bytes: number): (event: number) => string {
  const head = `{${MARK}${String(load).padStart(LOAD_DIGITS, '0')}`;
  const tail = (fields: string, note: string) => `","form_id":"contact","values":{${fields}"note":"${note}"}}`;
  let room = bytes - head.length - EVENT_DIGITS - tail('', '').length;
  let fields = '';
  for (let place = 0; ; place++) {
    const field = `"field_${place}":${JSON.stringify(ANSWERS[place % ANSWERS.length])},`;
    if (Buffer.byteLength(field) > room) break;
    fields += field;
    room -= Buffer.byteLength(field);
  }
  const rest = tail(fields, '.'.repeat(room));
  return (event) => head + String(event).padStart(EVENT_DIGITS, '0') + rest;
}
