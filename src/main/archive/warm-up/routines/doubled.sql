create or replace macro silver.doubled(n) as 2 * n;
