/*---
write: script
---*/
select 1 as done where 'password=made-up-in-sql' <> ''
