-- Three layers, each a table that the changelog of the one before keeps up to date.
DROP DATABASE IF EXISTS warehouse_example CASCADE;
CREATE DATABASE warehouse_example;
USE warehouse_example;

-- Raw. In production, CDC jobs like ../pgbench/pipeline.sql feed these two.
CREATE TABLE customers (id BIGINT PRIMARY KEY NOT ENFORCED, region STRING NOT NULL);
CREATE TABLE orders (
  id BIGINT PRIMARY KEY NOT ENFORCED, customer_id BIGINT, amount DECIMAL(10, 2), order_date DATE NOT NULL
);
INSERT INTO customers VALUES (1, 'eu'), (2, 'us');
INSERT INTO orders VALUES
  (1, 1, 20.00, DATE '2025-03-01'), (2, 2, 35.50, DATE '2025-03-01'), (3, 1, 9.99, DATE '2025-03-02');

-- Joined.
CREATE TABLE order_details (
  id BIGINT PRIMARY KEY NOT ENFORCED, region STRING NOT NULL, amount DECIMAL(10, 2), order_date DATE NOT NULL
) PARTITIONED BY (order_date);

-- Summed.
CREATE TABLE daily_revenue (
  order_date DATE, region STRING, orders BIGINT, revenue DECIMAL(38, 2),
  PRIMARY KEY (order_date, region) NOT ENFORCED
);

CREATE TEMPORARY TABLE console (order_date DATE, region STRING, orders BIGINT, revenue DECIMAL(38, 2))
WITH ('connector' = 'print');

-- One job here, until Ctrl-C. The layers meet only in the tables, so each can be a job of its own.
SET 'parallelism.default' = '2';
EXECUTE STATEMENT SET BEGIN
  INSERT INTO order_details
  SELECT o.id, c.region, o.amount, o.order_date
  FROM orders /*+ OPTIONS('streaming' = 'true', 'consumer-id' = 'details') */ AS o
  JOIN customers /*+ OPTIONS('streaming' = 'true', 'consumer-id' = 'details') */ AS c ON c.id = o.customer_id;

  INSERT INTO daily_revenue
  SELECT order_date, region, COUNT(*), SUM(amount)
  FROM order_details /*+ OPTIONS('streaming' = 'true', 'consumer-id' = 'revenue') */
  GROUP BY order_date, region;

  INSERT INTO console SELECT * FROM daily_revenue /*+ OPTIONS('streaming' = 'true') */;
END;
