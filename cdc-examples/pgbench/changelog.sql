-- The table's rows, then every change to them, in order for each key.
SET 'parallelism.default' = '3';

SELECT * FROM accounts /*+ OPTIONS('streaming' = 'true') */;
