import{createRequire as __cr}from'node:module';const require=__cr(import.meta.url);
function groupBy(items,keysOf){let groups=new Map;for(let item of items)for(let key of keysOf(item)){let group=groups.get(key);group?group.push(item):groups.set(key,[item])}return groups}export{groupBy};
