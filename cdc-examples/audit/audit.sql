-- What did the books say at the end of January, and what has happened to them since?
DROP DATABASE IF EXISTS audit_example CASCADE;
CREATE DATABASE audit_example;
USE audit_example;

CREATE TABLE invoices (id BIGINT PRIMARY KEY NOT ENFORCED, amount DECIMAL(10, 2));
INSERT INTO invoices VALUES (1, 100.00), (2, 250.00), (3, 80.00);
-- A tag keeps its snapshot from expiring.
ALTER TABLE invoices CREATE TAG january RETAIN 2555 DAYS;

UPDATE invoices SET amount = 25.00 WHERE id = 2;
DELETE FROM invoices WHERE id = 3;
UPDATE invoices SET amount = 250.00 WHERE id = 2;
ALTER TABLE invoices CREATE TAG february RETAIN 2555 DAYS;

SELECT * FROM invoices FOR SYSTEM_VERSION AS OF 'january' ORDER BY id;

-- Every change between the two, also the one to invoice 2 that was taken back.
SELECT _change_ordinal, _change_type, id, amount
FROM invoices FOR STREAM BETWEEN 'january' AND 'february'
ORDER BY _change_ordinal, _change_type DESC;

-- Only what differs.
SELECT _change_type, id, amount
FROM invoices FOR STREAM BETWEEN 'january' AND 'february' /*+ OPTIONS('net-changes' = 'true') */;
