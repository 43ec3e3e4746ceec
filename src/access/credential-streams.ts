import { Injectable } from '@nestjs/common';
import { CachedStreams } from '../log/cached-streams.js';
import { EventLog } from '../log/event-log.js';
import { type SignIn, signInDecider, type SignInEvent, signInStream } from './sign-in.js';
import { type Token, tokenDecider, type TokenEvent, tokenStream } from './token.js';

@Injectable()
export class Tokens extends CachedStreams<Token | undefined, TokenEvent> {
  constructor(log: EventLog) {
    super(log, tokenDecider, tokenStream);
  }
}

@Injectable()
export class SignIns extends CachedStreams<SignIn | undefined, SignInEvent> {
  constructor(log: EventLog) {
    super(log, signInDecider, signInStream);
  }
}
