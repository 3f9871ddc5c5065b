-- Made-up tables with the course files' sizes, columns and kinds of dirt.
create macro pick(i, salt, n) as (hash(i, salt) % n)::int;
create macro number_of(day) as strftime(day, '%Y%m%d');

create table px_cat_g1v2 as
select 'C' || range // 10 || '_S' || range % 10 as id, 'Category ' || range // 10 as cat,
       'Subcategory ' || range as subcat, if(range % 3 = 0, 'No', 'Yes') as maintenance
from range(37);

create table prd_info as
select 200 + range as prd_id, printf('C%d-S%d-PR-%04d', product % 37 // 10, product % 37 % 10, product) as prd_key,
       'Product ' || product as prd_nm, pick(range, 1, 2000) as prd_cost,
       ['M ', 'R ', 'S ', 'T ', null][1 + product % 5] as prd_line,
       date '2011-07-01' + (range // 295 * 365)::int as prd_start_dt, null::date as prd_end_dt
from (select range, range % 295 as product from range(397));

-- The last ten rows repeat a customer, or have none.
create table cust_info as
select if(range < 18490, id, null) as cst_id, printf('AW%08d', id) as cst_key,
       if(range % 999 = 0, ' ', '') || 'Name' || pick(id, 2, 680) as cst_firstname,
       'Family' || pick(id, 3, 380) as cst_lastname, ['M', 'S'][1 + pick(id, 4, 2)] as cst_marital_status,
       ['M', 'F', 'M', 'F', null][1 + pick(id, 5, 5)] as cst_gndr,
       date '2025-10-06' + (range // 160)::int as cst_create_date
from (select range, 11000 + range % 18484 as id from range(18494));

create table cust_az12 as
select if(range < 11000, 'NAS', '') || printf('AW%08d', 11000 + range) as cid,
       if(range % 1200 = 0, date '2150-01-01', date '1940-01-01') + pick(range, 6, 17000) as bdate,
       ['Male', 'Female', 'Male', 'Female', 'M ', 'F', null][1 + pick(range, 7, 7)] as gen
from range(18484);

create table loc_a101 as
select printf('AW-%08d', 11000 + range) as cid,
       ['Australia', 'US', 'USA', 'United States', 'DE', 'France', 'Canada', 'United Kingdom', null][1 + pick(range, 8, 9)] as cntry
from range(18484);

create table sales_details as
select 'SO' || 43697 + sale as sls_ord_num, printf('PR-%04d', (pick(sale, 9, 295) + range % 7) % 295) as sls_prd_key,
       11000 + pick(sale, 10, 18484) as sls_cust_id, if(range % 3500 = 0, '0', number_of(day)) as sls_order_dt,
       number_of(day + 7) as sls_ship_dt, number_of(day + 12) as sls_due_dt, if(range % 3000 = 1, null, price) as sls_sales,
       1 as sls_quantity, if(range % 5000 = 2, -price, price) as sls_price
from (select range, range * 5 // 11 as sale, date '2011-01-01' + (range * 5 // 11 // 25)::int as day,
             2 + pick(range, 11, 42) * 23 as price
      from range(60398));
