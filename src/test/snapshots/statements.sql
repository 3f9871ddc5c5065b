-- Update and delete
update d set "n" = s.n from "gold"."Dim ""Stores""" d, #changes s where d.id = s.id
delete d from "gold"."Dim ""Stores""" d where d.id = 1

-- A page
select * from t order by (select null) offset 20 rows fetch next 10 rows only

-- A script with a param
declare @batch_date date = cast(N'2026-05-04' as date); exec dbo.pLoad @Day = @batch_date

-- ;with a (n) as (select 1), b as (select * from a) select [N] = n from b order by n option (maxdop 1);
with a (n) as (select 1), b as (select * from a) insert into "gold"."Dim ""Stores""" ("n") select "n" from ( select [N] = n from b 
) t option (maxdop 1);
with a (n) as (select 1), b as (select * from a) select top (0) * from ( select [N] = n from b 
) t option (maxdop 1);
create view "gold"."Dim ""Stores""" /* columns b2fd79c5562fd48f827dd89ab45d87aeff238cbda259af1a03345978b3b596bc */ as with a (n) as (select 1), b as (select * from a)  select [N] = n from b;

-- select top (2) n from a order by n
insert into "gold"."Dim ""Stores""" ("n") select "n" from (select top (2) n from a order by n
) t;
select top (0) * from (select top (2) n from a order by n
) t;
create view "gold"."Dim ""Stores""" /* columns b2fd79c5562fd48f827dd89ab45d87aeff238cbda259af1a03345978b3b596bc */ as select top (2) n from a order by n;

-- select n from a order by n offset 1 rows
insert into "gold"."Dim ""Stores""" ("n") select "n" from (select n from a order by n offset 1 rows
) t;
select top (0) * from (select n from a order by n offset 1 rows
) t;
create view "gold"."Dim ""Stores""" /* columns b2fd79c5562fd48f827dd89ab45d87aeff238cbda259af1a03345978b3b596bc */ as select n from a order by n offset 1 rows;
