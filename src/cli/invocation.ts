/** How the user would run another of our commands: through npx unless the package is installed globally. */
export const COMMAND = process.env.npm_execpath ? 'npx linkharbor-webhooks' : 'linkharbor-webhooks';
