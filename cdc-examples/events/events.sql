-- Streams events into a table that is partitioned by day, though no column holds the day.
DROP DATABASE IF EXISTS events_example CASCADE;
CREATE DATABASE events_example;
USE events_example;

-- Stands in for Kafka: 3,000 clicks, 1,000 a second.
CREATE TEMPORARY TABLE clicks (n INT, page INT) WITH (
  'connector' = 'datagen', 'rows-per-second' = '1000',
  'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '2999',
  'fields.page.min' = '1', 'fields.page.max' = '5'
);

CREATE TABLE events (id BIGINT, page STRING, ts TIMESTAMP(6)) PARTITIONED BY (days(ts));

-- One snapshot per checkpoint. The clicks are a minute apart, so they reach into a third day.
SET 'execution.runtime-mode' = 'streaming';
INSERT INTO events
SELECT n, '/page/' || CAST(page AS STRING), TIMESTAMPADD(MINUTE, n, TIMESTAMP '2025-03-01 00:00:00') FROM clicks;
RESET 'execution.runtime-mode';

SELECT p.`partition`.ts_day, p.record_count FROM events.partitions AS p ORDER BY 1;

-- A filter on ts is enough to read only that day's files.
SELECT COUNT(*) AS clicks_on_march_2 FROM events
WHERE ts >= TIMESTAMP '2025-03-02 00:00:00' AND ts < TIMESTAMP '2025-03-03 00:00:00';
