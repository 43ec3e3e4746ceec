import { jest } from '@jest/globals';
import { Turnstile } from '../../src/outbound/turnstile.js';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

function turnstile() {
  const gate = new Turnstile();
  const passed: string[] = [];
  const wait = (url: string, count: number, first = false) => {
    const [origin, path = ''] = url.split('/');
    for (let n = 0; n < count; n++) gate.wait({ origin, path }, first, () => passed.push(url));
  };
  return { gate, passed, wait };
}

test('a burst opens its connections a few at a time, and all in the end', () => {
  const { passed, wait } = turnstile();
  wait('a', 1000);
  jest.advanceTimersToNextTimer();
  expect(passed).toHaveLength(16);
  jest.runAllTimers();
  expect(passed).toHaveLength(1000);
});

test('neither another origin nor another webhook at the same one waits behind a burst', () => {
  const { passed, wait } = turnstile();
  wait('a', 1000);
  jest.advanceTimersToNextTimer();
  wait('b', 2);
  wait('a/other', 2);
  jest.advanceTimersToNextTimer();
  expect(passed.slice(16, 22)).toEqual(['a', 'b', 'a/other', 'b', 'a', 'a/other']);
});

test('a lone request opens its connection at once', () => {
  const { passed, wait } = turnstile();
  wait('a', 1, true);
  expect(passed).toEqual(['a']);
});

test('an origin whose connections keep up gets no more, until they stop', () => {
  const { gate, passed, wait } = turnstile();
  wait('a', 30);
  for (let n = 0; n < 20; n++) gate.freed('a');
  jest.advanceTimersToNextTimer();
  expect(passed).toHaveLength(20);
  jest.advanceTimersToNextTimer();
  expect(passed).toHaveLength(30);
});
