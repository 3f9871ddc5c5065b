-- What a team has before it adopts Smelter. Run this once, in an empty database.

create schema shop
GO
create table shop.Stores (StoreId char(4) primary key, Name varchar(40) not null, State char(2) null)
create table shop.Titles (TitleId varchar(6) primary key, Title nvarchar(80) not null, Price money null)
create table shop.Sales (StoreId char(4) not null, TitleId varchar(6) not null, SoldOn date not null, Quantity smallint not null)

insert into shop.Stores values ('6380', 'Harbour Books', 'WA'), ('7066', 'The Reading Room', null)
insert into shop.Titles values ('BU1032', N'Ledgers for Beginners', 19.99), ('MC2222', N'Crème Brûlée at Home', 12.50)
insert into shop.Sales values
    ('6380', 'BU1032', '2026-03-01', 5), ('6380', 'MC2222', '2026-03-01', 2), ('7066', 'MC2222', '2026-03-02', 4)
GO

create table dbo.DimStores (
    StoreKey int identity primary key,
    StoreId char(4) not null,
    StoreName nvarchar(50) not null,
    StateName nvarchar(20) not null
)
create table dbo.DimTitles (
    TitleKey int identity primary key,
    TitleId varchar(6) not null,
    TitleName nvarchar(100) not null
)
create table dbo.FactSales (
    StoreKey int not null constraint FactSalesStore references dbo.DimStores (StoreKey),
    TitleKey int not null constraint FactSalesTitle references dbo.DimTitles (TitleKey),
    DateKey int not null,
    Quantity int not null,
    Amount decimal(18, 4) not null
)
create table dbo.DailyTotals (BatchDate date primary key, Amount decimal(18, 4) not null)
GO

create view dbo.vEtlDimStores as
select StoreId, StoreName = Name, StateName = isnull(cast(State as varchar(20)), 'Unknown')
from shop.Stores
GO

create view dbo.vEtlDimTitles as
select TitleId, TitleName = Title from shop.Titles
GO

create procedure dbo.pEtlDailyTotals @BatchDate date as
begin
    begin try
        begin transaction
        delete from dbo.DailyTotals where BatchDate = @BatchDate
        insert into dbo.DailyTotals
        select @BatchDate, isnull(sum(Amount), 0) from dbo.FactSales where DateKey = dbo.fDateKey(@BatchDate)
        commit transaction
        print 'Daily totals are up to date'
    end try
    begin catch
        if @@trancount > 0 rollback transaction
        print 'ERROR: ' + error_message()
    end catch
end
GO
