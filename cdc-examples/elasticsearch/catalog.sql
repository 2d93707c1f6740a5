-- Tables on S3, through Flink's S3 plugin. PostgreSQL keeps the pointer to each one's metadata.
CREATE CATALOG lake WITH (
  'type' = 'thaw',
  'catalog-type' = 'jdbc',
  'uri' = 'jdbc:postgresql://${host}:${port}/catalog',
  'jdbc.user' = 'postgres',
  'jdbc.password' = '${password}',
  'warehouse' = 's3://lake'
);

USE CATALOG lake;
