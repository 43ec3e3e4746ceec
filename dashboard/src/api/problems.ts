import i18next from 'i18next';
import { type Explanation, FAILURES, URL_REFUSALS } from '../../../src/outbound/failures';
import { en } from '../i18n/en';
import { language } from '../i18n/language';
import { ApiError, type Schemas } from './client';

const EXPLANATIONS: Record<string, Explanation | undefined> = { ...FAILURES, ...URL_REFUSALS };

const isTranslated = (code: string): code is keyof typeof en.problems => Object.hasOwn(en.problems, code);

/** Why a delivery failed, and what to check. */
export const failureText = ({ code, message }: { code: string; message: string }) =>
  EXPLANATIONS[code]?.[language()] ?? message;

/** Why a request failed, in the user's language. */
export function problemText(error: unknown): string {
  if (!(error instanceof ApiError) || !error.problem.code) return i18next.t('problems.unreachable');
  const { code, attempts, limit, retry_after, request_id } = error.problem;
  if (!isTranslated(code)) return i18next.t('problems.other', { detail: error.message });
  return i18next.t(`problems.${code}`, { attempts, limit, retry_after, request_id });
}

function fieldText({ code, message }: NonNullable<Schemas['Problem']['errors']>[number]): string {
  // The service quotes the name of the header that it refuses.
  const name = /^"(.*)" /s.exec(message)?.[1];
  return isTranslated(code) ? i18next.t(`problems.${code}`, { name }) : failureText({ code, message });
}

/** The refusal's messages by the top-level field that they belong to. */
export function fieldErrors(error: unknown): Partial<Record<string, string>> {
  const errors = error instanceof ApiError ? (error.problem.errors ?? []) : [];
  return Object.fromEntries(errors.map((entry) => [entry.field.replace(/\..*/s, ''), fieldText(entry)]));
}
