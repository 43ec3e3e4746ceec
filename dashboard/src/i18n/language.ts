import i18next from 'i18next';
import { initReactI18next } from 'react-i18next';
import { remembered } from '../shell/remembered';
import { de } from './de';
import { en } from './en';

declare module 'i18next' {
  interface CustomTypeOptions {
    resources: { translation: typeof en };
  }
}

export const LANGUAGES = { en: 'English', de: 'Deutsch' };

type Language = keyof typeof LANGUAGES;

const primary = (tag: string | null) => tag?.toLowerCase().split('-')[0];

/** The user's own choice, then the host application's, then the browser's. */
const preferred = () =>
  [remembered.get('language'), remembered.get('host-locale'), ...navigator.languages]
    .map(primary)
    .find((tag) => tag !== undefined && Object.hasOwn(LANGUAGES, tag)) ?? 'en';

export const language = () => i18next.language as Language;

/** For dates and numbers: the browser's regional form of the language, if it has one. */
export const locale = () => navigator.languages.find((tag) => primary(tag) === language()) ?? language();

export function chooseLanguage(by: 'language' | 'host-locale', tag: string | null): void {
  remembered.set(by, tag);
  void i18next.changeLanguage(preferred());
}

i18next.on('languageChanged', (tag) => (document.documentElement.lang = tag));
void i18next.use(initReactI18next).init({
  lng: preferred(),
  resources: { en: { translation: en }, de: { translation: de } },
  initAsync: false,
  // React escapes.
  interpolation: { escapeValue: false },
});
