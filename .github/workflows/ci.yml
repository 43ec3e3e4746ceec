name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    services:
      eventstore:
        image: kurrentplatform/kurrentdb:26.0.3
        env:
          KURRENTDB_INSECURE: 'true'
          KURRENTDB_TELEMETRY_OPTOUT: 'true'
        ports: ['2113:2113']
        options: --health-cmd "curl --fail http://localhost:2113/health/live" --health-interval 5s --health-retries 24
      mongodb:
        image: mongo:8.0-noble
        ports: ['27017:27017']
        options: --health-cmd "mongosh --quiet --eval db.hello()" --health-interval 5s --health-retries 24
    env:
      EVENTSTORE_URL: esdb://127.0.0.1:2113?tls=false
      MONGODB_URL: mongodb://127.0.0.1:27017
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - name: Take the servers' programs, for the suites that kill, freeze or secure a server of their own
        env:
          EVENTSTORE: ${{ job.services.eventstore.id }}
          MONGODB: ${{ job.services.mongodb.id }}
        run: |
          docker cp "$EVENTSTORE:/opt/kurrentdb" "$RUNNER_TEMP/kurrentdb"
          docker cp "$MONGODB:/usr/bin/mongod" "$RUNNER_TEMP/mongod"
          echo "EVENTSTORE_BIN=$RUNNER_TEMP/kurrentdb/KurrentDB" >> "$GITHUB_ENV"
          echo "MONGOD_BIN=$RUNNER_TEMP/mongod" >> "$GITHUB_ENV"
      - run: npm ci
      - run: npm run check
      - run: npm test

  compose:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Make the secrets
        run: |
          for name in MASTER_KEY ADMIN_TOKEN EVENTSTORE_PASSWORD MONGODB_PASSWORD; do
            echo "$name=$(openssl rand -hex 32)"
          done > .env
      - run: docker compose up --build --wait service
      - run: docker compose exec -T service linkharbor-webhooks rebuild
      - if: failure()
        run: docker compose logs
