import fc from 'fast-check';
import { hashOf } from '../../src/access/credential.js';
import { endSession, signInDecider, startSession } from '../../src/access/sign-in.js';
import { SEEDED, streamOf, typesOf } from './stream.js';

test('a link starts one session at most, with its own secret, before it expires', () => {
  const command = fc.constantFrom('link', 'session', 'guess', 'sign out');
  const property = fc.property(fc.array(command), fc.integer({ min: 1, max: 8 }), (sequence, lifetimeS) => {
    const stream = streamOf(signInDecider);
    stream.when((_, now) => [
      {
        type: 'SignInLinkIssued',
        data: { holder: { user_id: 'u' }, hash: hashOf('link'), expires_at: now + lifetimeS * 1000 },
      },
    ]);
    for (const text of sequence) {
      const hashes = { link: hashOf(text), session: hashOf('session') };
      stream.when(text === 'sign out' ? endSession : (state, now) => startSession(state, hashes, now));
    }
    const usedInTime = sequence.slice(0, lifetimeS - 1).includes('link');
    expect(typesOf(stream.history).filter((type) => type === 'SessionStarted')).toHaveLength(Number(usedInTime));
  });
  fc.assert(property, SEEDED);
});
