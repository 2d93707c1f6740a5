-- Three streams fill one wide row per order, and a running total follows it. No step keeps rows in Flink state.
DROP DATABASE IF EXISTS wide_example CASCADE;
CREATE DATABASE wide_example;
USE wide_example;

-- Raw: a table of customers, and three logs of events.
CREATE TABLE customers (id BIGINT PRIMARY KEY NOT ENFORCED, region STRING NOT NULL);
CREATE TABLE orders (id BIGINT NOT NULL, customer_id BIGINT, amount DECIMAL(10, 2), arrived AS PROCTIME());
CREATE TABLE payments (order_id BIGINT NOT NULL, amount DECIMAL(10, 2), paid_on DATE);
CREATE TABLE shipments (order_id BIGINT NOT NULL, status STRING, step INT);
INSERT INTO customers VALUES (1, 'eu'), (2, 'us');
INSERT INTO orders VALUES (1, 1, 20.00), (2, 2, 35.50);
INSERT INTO payments VALUES (1, 15.00, DATE '2025-03-01'), (1, 5.00, DATE '2025-03-02');
INSERT INTO shipments VALUES (1, 'delivered', 2), (1, 'packed', 1);

-- Wide. Payments add up, and a late shipment event changes nothing. With position deletes, every engine reads it.
CREATE TABLE order_status (
  id BIGINT PRIMARY KEY NOT ENFORCED,
  region STRING, amount DECIMAL(10, 2),
  paid DECIMAL(10, 2), paid_on DATE,
  status STRING, step INT
) WITH (
  'merge-engine' = 'partial-update',
  'fields.paid_on.sequence-group' = 'paid',
  'fields.paid.aggregate-function' = 'sum',
  'fields.step.sequence-group' = 'status',
  'write.upsert.deletes' = 'position'
);

-- A running total. Each change of an order retracts its old values and adds its new ones.
CREATE TABLE region_totals (
  region STRING PRIMARY KEY NOT ENFORCED, ordered DECIMAL(18, 2), paid DECIMAL(18, 2)
) WITH ('merge-engine' = 'aggregation', 'fields.default-aggregate-function' = 'sum');

CREATE TEMPORARY TABLE console (region STRING, ordered DECIMAL(18, 2), paid DECIMAL(18, 2))
WITH ('connector' = 'print');

SET 'parallelism.default' = '2';
EXECUTE STATEMENT SET BEGIN
  INSERT INTO order_status
  SELECT /*+ LOOKUP('table' = 'c', 'shuffle' = 'true') */
    o.id, COALESCE(c.region, 'unknown'), o.amount,
    CAST(NULL AS DECIMAL(10, 2)), CAST(NULL AS DATE), CAST(NULL AS STRING), CAST(NULL AS INT)
  FROM orders /*+ OPTIONS('streaming' = 'true', 'append-only' = 'true') */ AS o
  LEFT JOIN customers FOR SYSTEM_TIME AS OF o.arrived AS c ON c.id = o.customer_id
  UNION ALL
  SELECT order_id, CAST(NULL AS STRING), CAST(NULL AS DECIMAL(10, 2)),
    amount, paid_on, CAST(NULL AS STRING), CAST(NULL AS INT)
  FROM payments /*+ OPTIONS('streaming' = 'true', 'append-only' = 'true') */
  UNION ALL
  SELECT order_id, CAST(NULL AS STRING), CAST(NULL AS DECIMAL(10, 2)),
    CAST(NULL AS DECIMAL(10, 2)), CAST(NULL AS DATE), status, step
  FROM shipments /*+ OPTIONS('streaming' = 'true', 'append-only' = 'true') */;

  INSERT INTO region_totals
  SELECT region, amount, COALESCE(paid, 0)
  FROM order_status /*+ OPTIONS('streaming' = 'true') */
  WHERE region IS NOT NULL;

  INSERT INTO console SELECT * FROM region_totals /*+ OPTIONS('streaming' = 'true') */;
END;
