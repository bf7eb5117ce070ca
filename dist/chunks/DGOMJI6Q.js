import{createRequire as __cr}from'node:module';const require=__cr(import.meta.url);
function documentIn(text){if(/^\s*[{[]/.test(text))try{return JSON.parse(text)}catch{return}}function lastDocumentIn(output){for(let{index}of output.matchAll(/\{\s*"/g)){let document=documentIn(output.slice(index));if(document)return document}}export{documentIn,lastDocumentIn};
