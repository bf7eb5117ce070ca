import{createRequire as __cr}from'node:module';const require=__cr(import.meta.url);
var UserError=class _UserError extends Error{constructor(problem,remedy,options){super(problem,options);this.remedy=remedy}remedy;static of({cause,remedy=""}){return new _UserError(cause,remedy)}get problem(){return{cause:this.message,remedy:this.remedy}}};export{UserError};
