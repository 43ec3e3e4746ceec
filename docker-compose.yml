# The production stack on one machine. Copy .env.example to .env first. See docs/operations.md.
name: linkharbor

x-eventstore-image: &eventstore-image ${EVENTSTORE_IMAGE:-kurrentplatform/kurrentdb:26.0.3}

x-logging: &logging
  driver: local

x-databases: &databases
  EVENTSTORE_URL: esdb://admin:${EVENTSTORE_PASSWORD:?set it in .env. Make one with openssl rand -hex 32}@eventstore:2113?tlsCAFile=/authority/ca.crt
  MONGODB_URL: mongodb://root:${MONGODB_PASSWORD:?set it in .env. Make one with openssl rand -hex 32}@mongodb:27017/linkharbor?authSource=admin

x-database-client: &database-client
  volumes:
    - authority:/authority:ro
  depends_on:
    eventstore: { condition: service_healthy }
    mongodb: { condition: service_healthy }

services:
  service:
    <<: *database-client
    build: .
    env_file:
      - { path: .env, required: false }
    environment:
      <<: *databases
      MASTER_KEY: ${MASTER_KEY:?set it in .env. Make one with openssl rand -hex 32}
      ADMIN_TOKEN: ${ADMIN_TOKEN:?set it in .env. Make one with openssl rand -hex 32}
      PUBLIC_URL: ${PUBLIC_URL:-http://127.0.0.1:3000}
      HOST: 0.0.0.0
      PORT: 3000
      DATA_DIR: /data
    ports:
      - ${LISTEN:-127.0.0.1:3000}:3000
    networks: [default, databases]
    cap_drop: [ALL]
    security_opt: ['no-new-privileges:true']
    # Requests in flight get 12 s, and deliveries in flight 10 s more.
    stop_grace_period: 30s
    # The service exits if the event store is down when it starts, as it can be after a reboot.
    restart: unless-stopped
    logging: *logging

  eventstore:
    image: *eventstore-image
    environment:
      KURRENTDB_DEFAULT_ADMIN_PASSWORD: ${EVENTSTORE_PASSWORD:?set it in .env. Make one with openssl rand -hex 32}
      KURRENTDB_DEFAULT_OPS_PASSWORD: ${EVENTSTORE_PASSWORD:?set it in .env. Make one with openssl rand -hex 32}
      KURRENTDB_CERTIFICATE_FILE: /certificate/node.crt
      KURRENTDB_CERTIFICATE_PRIVATE_KEY_FILE: /certificate/node.key
      KURRENTDB_TRUSTED_ROOT_CERTIFICATES_PATH: /authority
      KURRENTDB_DISABLE_LOG_FILE: 'true'
      KURRENTDB_TELEMETRY_OPTOUT: 'true'
      # .NET starts with a thread for each core. With only two, the server now and then stands still for up to a second.
      DOTNET_ThreadPool_ForceMinWorkerThreads: '8'
    volumes:
      - eventstore:/var/lib/kurrentdb
      - authority:/authority:ro
      - certificate:/certificate:ro
    networks: [databases]
    depends_on:
      certificates: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, curl, --fail, --silent, --cacert, /authority/ca.crt, 'https://localhost:2113/health/live']
      interval: 5s
      timeout: 5s
      start_period: 5m
    stop_grace_period: 1m
    restart: unless-stopped
    logging: *logging

  # Makes the event store's certificate, once.
  certificates:
    image: *eventstore-image
    user: root
    entrypoint: [sh, -c, 'sh /certificates.sh /authority /certificate && chown -R kurrent /certificate']
    volumes:
      - ./docker/certificates.sh:/certificates.sh:ro
      - authority:/authority
      - certificate:/certificate
    network_mode: none

  mongodb:
    image: ${MONGODB_IMAGE:-mongo:8.0}
    command: [--quiet]
    environment:
      MONGO_INITDB_ROOT_USERNAME: root
      MONGO_INITDB_ROOT_PASSWORD: ${MONGODB_PASSWORD:?set it in .env. Make one with openssl rand -hex 32}
    volumes:
      - mongodb:/data/db
    networks: [databases]
    healthcheck:
      # By name, since the server that creates the user at the first start answers on loopback.
      test: [CMD, mongosh, --quiet, --host, mongodb, --eval, 'db.adminCommand({ ping: 1 })']
      interval: 10s
      timeout: 10s
      start_period: 1m
    restart: unless-stopped
    logging: *logging

  # docker compose -p linkharbor-test run --build --rm test
  test:
    <<: *database-client
    profiles: [test]
    build: { context: ., target: test }
    environment: *databases
    networks: [databases]
    init: true

networks:
  databases:
    internal: true

volumes:
  eventstore:
  mongodb:
  authority:
  certificate:
