import{createRequire as __cr}from'node:module';const require=__cr(import.meta.url);
function documentIn(text){if(/^\s*[{[]/.test(text))try{return JSON.parse(text)}catch{return}}export{documentIn};
