export const TEST_EVENT = 'webhook.test';

export const TEST_DATA = '{"message":"This is a test event for this webhook."}';
