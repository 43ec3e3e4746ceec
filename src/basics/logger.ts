type Line = (fields: object, message: string) => void;

/** Lines carry ids, codes and origins: never a secret, a payload, or a URL's path. */
export abstract class Logger {
  abstract debug: Line;
  abstract info: Line;
  abstract warn: Line;
  abstract error: Line;
}
