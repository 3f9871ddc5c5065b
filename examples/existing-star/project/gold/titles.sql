/*---
target: dbo.DimTitles
key: [TitleId]
---*/
select * from dbo.vEtlDimTitles;
