/** Something that the operator must put right. Commands print the message, without a stack, and exit. */
export class OperatorError extends Error {}
