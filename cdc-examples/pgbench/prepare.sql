-- For PostgreSQL, after pgbench --initialize. The connector needs the whole old row of a change.
ALTER TABLE pgbench_accounts REPLICA IDENTITY FULL;
CREATE SEQUENCE new_aid START 100001;
