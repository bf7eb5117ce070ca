import{createRequire as __cr}from'node:module';const require=__cr(import.meta.url);
var UserError=class extends Error{constructor(problem,remedy,options){super(problem,options);this.remedy=remedy}remedy};export{UserError};
