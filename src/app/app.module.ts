import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD } from '@nestjs/core';
import { CqrsModule } from '@nestjs/cqrs';
import { Logger } from '../basics/logger.js';
import { Catalog } from '../catalog/catalog.js';
import { Gate } from '../http/gate.js';
import { Problems } from '../http/problems.js';
import { Keyring } from '../keys/keyring.js';
import { EventLog } from '../log/event-log.js';
import { LogProbe } from '../log/log-probe.js';
import { Outbound } from '../outbound/outbound.js';
import { PayloadVault } from '../publications/payload-vault.js';
import { Publications } from '../publications/publications.js';
import { SETTINGS, type Settings } from '../settings/settings.js';
import { Generations } from '../views/generations.js';
import { Lists } from '../views/lists.js';
import { Projector } from '../views/projector.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { CONTROLLERS, FEATURES } from './features.js';

/** What is opened before the application is built. */
export interface Foundation {
  settings: Settings;
  logger: Logger;
  catalog: Catalog;
  keyring: Keyring;
  log: EventLog;
  generations: Generations;
  outbound: Outbound;
}

@Module({})
export class AppModule {
  static on(foundation: Foundation): DynamicModule {
    return {
      module: AppModule,
      imports: [CqrsModule],
      controllers: CONTROLLERS,
      providers: [
        { provide: SETTINGS, useValue: foundation.settings },
        { provide: Logger, useValue: foundation.logger },
        { provide: Catalog, useValue: foundation.catalog },
        { provide: Keyring, useValue: foundation.keyring },
        { provide: EventLog, useValue: foundation.log },
        { provide: Generations, useValue: foundation.generations },
        { provide: Outbound, useValue: foundation.outbound },
        { provide: APP_GUARD, useExisting: Gate },
        { provide: APP_FILTER, useExisting: Problems },
        ...[Gate, Problems, LogProbe, Workspaces, Publications, PayloadVault, Projector, Lists],
        ...FEATURES.flatMap((feature) => feature.providers ?? []),
      ],
    };
  }
}
