ARG NODE=24

# This image has the compiler that better-sqlite3 needs where no binary is published.
FROM node:${NODE}-bookworm AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts && npm rebuild better-sqlite3
COPY . .
RUN npm run build

FROM build AS test
RUN apt-get update && apt-get install -y --no-install-recommends chromium php-cli && rm -rf /var/lib/apt/lists/*
CMD ["npm", "test"]

# What the npm package holds, with its runtime dependencies.
FROM build AS package
RUN npm pack --ignore-scripts && tar -xzf ./*.tgz \
  && npm prune --omit=dev --ignore-scripts && mv node_modules package/ \
  && chmod +x package/dist/src/cli/main.js

FROM node:${NODE}-bookworm-slim
COPY --from=package /app/package /app
RUN ln -s /app/dist/src/cli/main.js /usr/local/bin/linkharbor-webhooks && install -d -o node -g node -m 700 /data
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000 DATA_DIR=/data
USER node
WORKDIR /app
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/health/ready`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["linkharbor-webhooks"]
CMD ["serve"]
