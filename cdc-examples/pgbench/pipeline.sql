-- Keeps an Iceberg table equal to a PostgreSQL table: first its rows, then every change.
-- Fill in the host, the port and the password.
SET 'parallelism.default' = '2';
SET 'execution.checkpointing.interval' = '3 s';

CREATE TEMPORARY TABLE postgres_accounts (
  aid INT, bid INT, abalance INT, filler STRING, PRIMARY KEY (aid) NOT ENFORCED
) WITH (
  'connector' = 'postgres-cdc',
  'hostname' = '${host}',
  'port' = '${port}',
  'username' = 'postgres',
  'password' = '${password}',
  'database-name' = 'postgres',
  'schema-name' = 'public',
  'table-name' = 'pgbench_accounts',
  'slot.name' = 'thaw',
  'decoding.plugin.name' = 'pgoutput',
  'scan.incremental.snapshot.enabled' = 'true',
  -- With backfill, this connector loses changes of transactions that are open while it reads a
  -- chunk. Without, it sends some changes twice, which a table with a primary key absorbs.
  'scan.incremental.snapshot.backfill.skip' = 'true',
  -- With a delay, it lets PostgreSQL drop changes that it has not sent on yet, and so loses them
  -- if the job is restored from one of the first checkpoints after the initial snapshot.
  'scan.lsn-commit.checkpoints-num-delay' = '0'
);

CREATE TABLE IF NOT EXISTS accounts (
  aid INT, bid INT, abalance INT, filler STRING, PRIMARY KEY (aid) NOT ENFORCED
);

INSERT INTO accounts SELECT * FROM postgres_accounts;
