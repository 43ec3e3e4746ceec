import type { Feature } from '../basics/feature.js';

export const erasure: Feature = {};
