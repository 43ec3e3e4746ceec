// The most that one Node process can do: it checks the token, signs and sends, and stores nothing.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { deliver, mayPublish, serve, webhooks } from './sender.js';

serve(
  createServer((request, response) => {
    if (!mayPublish(request.headers.authorization)) return void response.writeHead(401).end();
    const chunks: Buffer[] = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => {
      const workspace = request.url!.split('/')[3]!;
      const { event, data } = JSON.parse(Buffer.concat(chunks).toString());
      const targets = webhooks.get(workspace) ?? [];
      targets.forEach((_, place) => deliver({ id: randomUUID(), workspace, place, event, data }).catch(console.error));
      response.statusCode = 202;
      response.end(JSON.stringify({ id: randomUUID(), deliveries: targets.length }));
    });
  }),
);
