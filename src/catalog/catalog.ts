import { Ajv2020, type ErrorObject, type ValidateFunction } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { invalidField, type Refusal } from '../basics/refusal.js';
import { TEST_EVENT } from './test-event.js';

export interface Plan {
  id: string;
  name: string;
  webhook_limit: number;
  adjustable: boolean;
}

type Translated = Record<'en' | 'de', string>;

export interface CatalogContent {
  brand: string;
  /** A workspace that billing has never named is on the first. */
  plans: Plan[];
  groups: Record<string, Translated>;
  events: { name: string; group: string; description: Translated; schema?: Record<string, unknown> }[];
}

/** The host product's event types and plans. Names are looked up without regard to case or surrounding spaces. */
export class Catalog {
  readonly brand: string;
  readonly defaultPlan: Plan;
  private readonly eventTypes: Map<string, { name: string; validate: ValidateFunction | undefined }>;

  constructor(readonly content: CatalogContent) {
    const ajv = formats.default(new Ajv2020({ strictTypes: false, strictTuples: false, ownProperties: true }));
    this.brand = content.brand;
    this.defaultPlan = content.plans[0] as Plan;
    this.eventTypes = new Map(
      content.events.map(({ name, schema }) => [fold(name), { name, validate: schema && ajv.compile(schema) }]),
    );
  }

  plan(id: string): Plan {
    const plan = this.content.plans.find((candidate) => fold(candidate.id) === fold(id));
    if (plan) return plan;
    const known = this.content.plans.map((candidate) => candidate.id).join(', ');
    throw invalidField('plan', 'unknown_plan', `"${id}" is not a plan. The plans are: ${known}.`);
  }

  /** The catalog's spelling of an event type's name. The log may also hold types that the catalog has dropped. */
  spell(name: string): string {
    return this.eventTypes.get(fold(name))?.name ?? (fold(name) === TEST_EVENT ? TEST_EVENT : name.trim());
  }

  /** Why this type cannot be published or subscribed to, if it cannot. */
  typeRefusal(event: string, field: string): Refusal | undefined {
    if (this.eventTypes.has(fold(event))) return undefined;
    const why = event === TEST_EVENT ? 'is sent by "Test" alone' : 'is not an event type. GET /v1/catalog lists them';
    return invalidField(field, 'unknown_event_type', `"${event}" ${why}.`);
  }

  dataRefusal(event: string, data: unknown): Refusal | undefined {
    const validate = this.eventTypes.get(fold(event))?.validate;
    const [error] = (validate && !validate(data) && validate.errors) || [];
    return error && describe(error, event);
  }
}

const fold = (name: string) => name.trim().toLowerCase();

function describe({ instancePath, params, message = 'is not valid' }: ErrorObject, event: string) {
  const field = `data${instancePath.replaceAll('/', '.')}`.slice(0, 200);
  const extra: unknown = params.additionalProperty;
  return typeof extra === 'string'
    ? invalidField(`${field}.${extra.slice(0, 200)}`, 'invalid_payload', `is not allowed in ${event}.`)
    : invalidField(field, 'invalid_payload', `${message}.`);
}
