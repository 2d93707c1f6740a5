-- Keeps an Elasticsearch index equal to the table that ../pgbench/pipeline.sql feeds.
-- Fill in the address and the password.
SET 'parallelism.default' = '2';
SET 'execution.checkpointing.interval' = '1 s';

CREATE TEMPORARY TABLE account_index (
  aid INT, bid INT, abalance INT, filler STRING, PRIMARY KEY (aid) NOT ENFORCED
) WITH (
  'connector' = 'elasticsearch',
  'hosts' = '${elasticsearch}',
  'username' = 'elastic',
  'password' = '${elasticsearch_password}',
  'index' = 'accounts'
);

-- The consumer id keeps the job's place in the table, so it goes on even without Flink's state.
INSERT INTO account_index
SELECT * FROM accounts /*+ OPTIONS('streaming' = 'true', 'consumer-id' = 'search') */;
