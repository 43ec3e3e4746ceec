import type { Type } from '@nestjs/common';

/** What one folder adds to the service. */
export interface Feature {
  controllers?: Type[];
  providers?: Type[];
}
